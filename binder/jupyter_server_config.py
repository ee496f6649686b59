from explorer.server.binder import configure

configure(get_config())  # noqa: F821
