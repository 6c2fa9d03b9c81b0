"""The interface that checks are written in, and the making of a key from them."""
