"""Reading the knowledge base. A `get_` raises `kb.errors.NotFound`; a `list_` gives one page; see `kb.paging`."""
