#include "ane/surface.h"

#include "ane/foundation.h"
#include "ane/library.h"

enum { TO_WRITE = 0, TO_READ = 1, SHORT_ROW_BYTES = 4096 };

bool mil_surfaces_open(mil_surfaces *surfaces, mil_outcome *outcome) {
    const mil_import imports[] = {
        {"IOSurfaceCreate", &surfaces->create},
        {"IOSurfaceLock", &surfaces->lock},
        {"IOSurfaceUnlock", &surfaces->unlock},
        {"IOSurfaceGetBaseAddress", &surfaces->base_address},
        {"IOSurfaceGetAllocSize", &surfaces->size},
    };
    const mil_import release = {"CFRelease", &surfaces->release};
    return mil_import_from(MIL_LIBRARY_IOSURFACE, imports, MIL_COUNT(imports), outcome) &&
           mil_import_from(MIL_LIBRARY_CORE_FOUNDATION, &release, 1, outcome);
}

// Only the size matters to the Neural Engine, not the surface's own rows.
static mil_id properties(const mil_objc *objc, int64_t size, int64_t row) {
    mil_id all = mil_ns_dictionary(objc);
    mil_ns_put(objc, all, "IOSurfaceWidth", mil_ns_number(objc, row));
    mil_ns_put(objc, all, "IOSurfaceHeight", mil_ns_number(objc, size / row));
    mil_ns_put(objc, all, "IOSurfaceBytesPerElement", mil_ns_number(objc, 1));
    mil_ns_put(objc, all, "IOSurfaceBytesPerRow", mil_ns_number(objc, row));
    mil_ns_put(objc, all, "IOSurfaceAllocSize", mil_ns_number(objc, size));
    mil_ns_put(objc, all, "IOSurfacePixelFormat", mil_ns_number(objc, 0));
    return all;
}

static bool succeeded(const char *function, int result, mil_outcome *outcome) {
    return !result || mil_fail(outcome, MIL_ANE_NO_VERDICT, "`%s` failed with 0x%x", function,
                               (unsigned)result);
}

static bool lock(const mil_surfaces *surfaces, void *surface, uint32_t use, mil_outcome *outcome) {
    return succeeded("IOSurfaceLock", surfaces->lock(surface, use, NULL), outcome);
}

static bool unlock(const mil_surfaces *surfaces, void *surface, uint32_t use,
                   mil_outcome *outcome) {
    return succeeded("IOSurfaceUnlock", surfaces->unlock(surface, use, NULL), outcome);
}

static bool clear(const mil_surfaces *surfaces, void *surface, size_t size) {
    if (surfaces->size(surface) < size || surfaces->lock(surface, TO_WRITE, NULL))
        return false;
    void *base = surfaces->base_address(surface);
    if (base)
        memset(base, 0, surfaces->size(surface));
    return !surfaces->unlock(surface, TO_WRITE, NULL) && base;
}

bool mil_surface_create(const mil_surfaces *surfaces, const mil_objc *objc,
                        const mil_layout *layout, void **surface, mil_outcome *outcome) {
    int64_t size = (int64_t)mil_layout_surface_size(layout);
    void *made = surfaces->create(properties(objc, size, size));
    if (!made)
        made = surfaces->create(properties(objc, size, SHORT_ROW_BYTES));
    if (made && clear(surfaces, made, (size_t)size)) {
        *surface = made;
        return true;
    }
    if (made)
        surfaces->release(made);
    return mil_fail(outcome, MIL_ANE_NO_VERDICT,
                    "`IOSurfaceCreate` gave no %ssurface of %lld bytes", made ? "writable " : "",
                    (long long)size);
}

bool mil_surface_write(const mil_surfaces *surfaces, void *surface, const mil_layout *layout,
                       const void *dense, mil_outcome *outcome) {
    if (!lock(surfaces, surface, TO_WRITE, outcome))
        return false;
    mil_layout_write(layout, surfaces->base_address(surface), dense);
    return unlock(surfaces, surface, TO_WRITE, outcome);
}

bool mil_surface_read(const mil_surfaces *surfaces, void *surface, const mil_layout *layout,
                      void *dense, mil_outcome *outcome) {
    if (!lock(surfaces, surface, TO_READ, outcome))
        return false;
    mil_layout_read(layout, surfaces->base_address(surface), dense);
    return unlock(surfaces, surface, TO_READ, outcome);
}
