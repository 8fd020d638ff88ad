/* What the symbols of a device unit mean to the wrapper. */
#ifndef WRAPPER_SCAN_UNIT_SYMBOLS_H
#define WRAPPER_SCAN_UNIT_SYMBOLS_H

#include "wrapper/scan/host_files.h"

/* Each HIP unit defines a variable of this prefix and its id, on the host and on the device. */
#define UNIT_ID_PREFIX "__hip_cuid_"

/* We cannot read the symbols of PTX or SPIR-V. */
bool unit_has_readable_symbols(const struct device_unit *unit);

/* Whether the definition at entry `index` may be a kernel or a variable that the host registers. */
bool host_may_register(const struct object *object, uint32_t index);

#endif
