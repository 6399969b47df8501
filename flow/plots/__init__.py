"""The plots that commands draw."""
