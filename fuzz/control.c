/* Control messages. One that parses must encode to the same bytes, and its pairs go on to the
 * settings, as in a process that is told to start. */
#include <string.h>

#include "config/control_message.h"
#include "config/settings.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static sl_control_packet packet;
    static sl_settings settings;
    sl_control_message message;
    if (!sl_control_parse(&message, (const char *)bytes, size))
        return 0;
    FUZZ_REQUIRE(sl_settings_load(&settings));
    sl_control_begin(&packet, message.verb);
    for (size_t i = 0; i < message.count; i++) {
        const sl_control_pair *pair = &message.pairs[i];
        FUZZ_REQUIRE(sl_control_add(&packet, pair->name, pair->value));
        sl_control_number(&message, pair->name);
        if (strncmp(pair->name, "--", 2) == 0)
            sl_settings_set(&settings, pair->name + 2, pair->value);
    }
    FUZZ_REQUIRE(packet.size == size && memcmp(packet.bytes, bytes, size) == 0);
    return 0;
}
