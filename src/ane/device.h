// The device route: the system's daemon compiles, loads and runs one staged program.
#pragma once

#include "ane/objc.h"

// Start zeroed. All but the first and last function need an autorelease pool.
typedef struct {
    mil_objc objc;
    mil_id client;
    mil_id model; // retained
    bool loaded;
} mil_device;

// Loads Apple's libraries, and checks that there is a Neural Engine behind the expected interface.
bool mil_device_open(mil_device *device, mil_outcome *outcome);
// Such as "h16g"; NULL if Apple does not say.
const char *mil_device_chip(const mil_device *device, mil_arena *arena);

// The folder's path is absolute. It must last until the device is closed.
bool mil_device_compile(mil_device *device, const char *folder, mil_outcome *outcome);
bool mil_device_load(mil_device *device, mil_outcome *outcome);
bool mil_device_evaluate(const mil_device *device, mil_id request, mil_outcome *outcome);

// Unloads the model, which releasing it would not, and purges it from the system's cache.
void mil_device_close(mil_device *device);
