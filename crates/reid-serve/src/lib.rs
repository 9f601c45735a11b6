//! The operator's page: a site in the browser, and the JSON API under it.
