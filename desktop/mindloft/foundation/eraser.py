"""The list of models holds none of the user's text."""

from mindloft.store.holders import Eraser, Table

ERASER = Eraser([Table("models", wordless="id body"), Table("consents", wordless="agent_id model_id")])
