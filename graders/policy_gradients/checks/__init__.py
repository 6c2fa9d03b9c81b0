"""The cases of the checks: one file a part, and what those files share. None goes to students."""
