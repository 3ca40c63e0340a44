"""Anthropic's and OpenAI's computer-use actions, as gameeval's."""
