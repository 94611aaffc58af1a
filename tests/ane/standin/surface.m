#include "standin.h"

enum { READ_ONLY = 1, GARBAGE = 0x5A };

static size_t property(NSDictionary *properties, NSString *key) {
    id value = [properties objectForKey:key];
    REQUIRE([value isKindOfClass:[NSNumber class]]);
    return [value longLongValue];
}

IOSurfaceRef IOSurfaceCreate(NSDictionary *properties) {
    size_t size = property(properties, @"IOSurfaceAllocSize");
    size_t row = property(properties, @"IOSurfaceBytesPerRow");
    REQUIRE(size % 16384 == 0 && row * property(properties, @"IOSurfaceHeight") == size);
    REQUIRE(property(properties, @"IOSurfaceWidth") *
                property(properties, @"IOSurfaceBytesPerElement") ==
            row);
    if (standin_machine_is("no-surfaces") || (standin_machine_is("short-rows") && row > 4096))
        return NULL;
    IOSurfaceRef surface = malloc(sizeof *surface);
    *surface = (struct __IOSurface){1, .size = size, .memory = malloc(size)};
    memset(surface->memory, GARBAGE, size);
    standin_resources++;
    return surface;
}

int IOSurfaceLock(IOSurfaceRef surface, uint32_t options, uint32_t *seed) {
    REQUIRE(!surface->locks++ && !seed);
    surface->lock_options = options;
    surface->staged = memcpy(malloc(surface->size), surface->memory, surface->size);
    return 0;
}

int IOSurfaceUnlock(IOSurfaceRef surface, uint32_t options, uint32_t *seed) {
    REQUIRE(surface->locks-- == 1 && options == surface->lock_options && !seed);
    if (options != READ_ONLY)
        memcpy(surface->memory, surface->staged, surface->size);
    free(surface->staged);
    return 0;
}

void *IOSurfaceGetBaseAddress(IOSurfaceRef surface) {
    REQUIRE(surface->locks);
    return surface->staged;
}

size_t IOSurfaceGetAllocSize(IOSurfaceRef surface) {
    return surface->size;
}

void CFRelease(const void *object) {
    IOSurfaceRef surface = (IOSurfaceRef)object;
    REQUIRE(surface && !surface->locks);
    if (--surface->references)
        return;
    free(surface->memory);
    free(surface);
    standin_resources--;
}
