"""From a task to its report: needs, then what settles each, then the findings."""
