"""Freed buffers, kept so that their pages need not fault in again."""
