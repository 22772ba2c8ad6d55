"""A kit that checks and times the OpenCL target on a machine that has no compiler."""
