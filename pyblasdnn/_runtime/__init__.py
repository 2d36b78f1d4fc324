"""The thread team, fork handling, scratch memory and tracing."""
