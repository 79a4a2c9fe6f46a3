"""What a limit class may keep in the store."""

from msgspec import Struct

from contracts.plan import MIB
from proxy.settings.kinds import SizeOrZero


class StoreSettings(Struct, frozen=True, kw_only=True):
    kept_workspaces_max_bytes: SizeOrZero = 256 * MIB
