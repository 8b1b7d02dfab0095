from treegui.model.deciding.payoffs import *  # noqa: F403
