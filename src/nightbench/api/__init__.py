"""The JSON API, over the pages' queries and rights. `app.create_api` serves it."""
