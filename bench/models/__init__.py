"""Each module with a `build(folder, ...)` fills the folder of the workload that has its name."""
