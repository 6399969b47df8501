"""What any part may need: checks of arguments and sizes, arrays and folders on disk, and words."""
