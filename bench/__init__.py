"""Times ingot beside other runtimes. Start it with bench/run."""
