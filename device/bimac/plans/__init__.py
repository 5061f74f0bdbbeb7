"""From calls to deeds: a request's steps in order, checking them by sight, and following up on them."""
