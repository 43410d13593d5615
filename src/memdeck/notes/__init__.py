"""Reading notes: headers, dates, links and the activity index."""
