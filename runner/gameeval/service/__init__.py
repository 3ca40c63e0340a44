"""Episodes for players who are elsewhere: their tokens, their levels and their run folder. It has no HTTP."""
