"""The network front end of a service: HTTP, MCP, OpenEnv, and the pages for players and the host."""
