"""A small transformer for each arm, causal or masked. `run` trains and scores one."""
