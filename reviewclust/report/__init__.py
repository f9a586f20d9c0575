"""The report: `digest` and `search` turn a run into plain data, and `page` turns that into HTML."""
