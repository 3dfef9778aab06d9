"""The results as web pages: overview, series, run and case. `app.create_app` serves them."""
