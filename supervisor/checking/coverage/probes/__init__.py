"""Scripts that run inside the project's own interpreters. They are copied there, and import nothing of ours."""
