"""From score matrices to trees, with numpy alone."""
