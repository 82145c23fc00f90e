from tests.pipeline.worlds import cloud, few_facets, laptop, world  # noqa: F401
