"""Teams of agents: a pair, a hierarchy and a society."""
