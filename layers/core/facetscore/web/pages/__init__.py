"""The reviewer pages. They read through the use cases, and their script writes through the API."""

from facetscore.web.pages.routes import add_routes, error_page, is_page

__all__ = ["add_routes", "error_page", "is_page"]
