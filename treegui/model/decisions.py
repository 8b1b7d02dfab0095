from treegui.model.deciding.nodes import *  # noqa: F403
