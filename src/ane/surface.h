// IOSurfaces: the memory that the host shares with the Neural Engine.
#pragma once

#include "ane/layout.h"
#include "ane/objc.h"

typedef struct {
    void *(*create)(mil_id properties);
    int (*lock)(void *surface, uint32_t options, uint32_t *seed);
    int (*unlock)(void *surface, uint32_t options, uint32_t *seed);
    void *(*base_address)(void *surface);
    size_t (*size)(void *surface);
    void (*release)(const void *surface);
} mil_surfaces;

bool mil_surfaces_open(mil_surfaces *surfaces, mil_outcome *outcome);

// Makes a zeroed surface. Needs an autorelease pool.
bool mil_surface_create(const mil_surfaces *surfaces, const mil_objc *objc,
                        const mil_layout *layout, void **surface, mil_outcome *outcome);
bool mil_surface_write(const mil_surfaces *surfaces, void *surface, const mil_layout *layout,
                       const void *dense, mil_outcome *outcome);
bool mil_surface_read(const mil_surfaces *surfaces, void *surface, const mil_layout *layout,
                      void *dense, mil_outcome *outcome);
