"""Sets of files: a commit, a folder, a patch over another tree."""
