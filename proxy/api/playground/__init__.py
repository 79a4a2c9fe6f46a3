"""The playground: a page that calls the public API, as any other client would."""
