"""The thread team, the guard around library calls, working memory and tracing."""
