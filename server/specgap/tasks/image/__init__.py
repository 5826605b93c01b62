"""Tasks that run in a container. Their Dockerfiles and scripts are read as data, and nothing is run."""
