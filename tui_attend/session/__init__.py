"""Taking attendance by camera: the capture loop, the runner that hosts it, and its client."""
