from treegui.model.deciding.rule import *  # noqa: F403
