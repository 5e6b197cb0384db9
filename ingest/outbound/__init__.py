"""HTTP to other servers, for trackers and webhooks: one URL parser, no redirects, and caps on time and size."""
