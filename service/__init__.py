"""The HTTP service: a thin shell over `AsyncFriendGraph`."""
