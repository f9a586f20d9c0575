"""The report: `digest` chooses what is shown, `search` packs data for the script, and `page` joins them."""
