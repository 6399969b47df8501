"""One module per command. Each parses, calls one public function, and prints."""
