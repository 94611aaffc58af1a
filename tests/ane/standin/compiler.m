#include "standin.h"

typedef struct block {
    void *isa;
    int flags, reserved;
    void (*invoke)(struct block *self, unsigned status, NSDictionary *info);
    const unsigned long *descriptor;
} block;

// What the callback is given does not outlast it.
static void call_back(block *done, unsigned status, const char *word) {
    NSMutableArray *errors = [NSMutableArray new];
    NSDictionary *info = [[NSDictionary alloc] initWithObjectsAndKeys:errors, @"ErrorList", nil];
    if (word)
        [errors addObject:[NSString stringWithUTF8String:word]];
    done->invoke(done, status, info);
    [errors removeAllObjects];
    [errors release];
    [info release];
}

int ANECCompile(NSDictionary *files, NSDictionary *flags, block *done) {
    NSDictionary *network = [[files objectForKey:@"InputNetworks"] objectAtIndex:0];
    NSString *source = [network objectForKey:@"NetworkSourcePath"];
    NSString *output = [files objectForKey:@"OutputFilePath"];
    NSString *chip = [flags objectForKey:@"TargetArchitecture"];
    REQUIRE([source hasSuffix:@"/"] && [output hasSuffix:@"/"] && [chip hasPrefix:@"h1"]);
    REQUIRE([[network objectForKey:@"NetworkSourceFileName"] isEqual:@"model.mil"]);
    REQUIRE(done->flags == 1 << 28 && done->descriptor[1] >= sizeof *done);
    standin_log([NSString stringWithFormat:@"offline %@", chip]);

    engine_binary *binary = engine_compile([[source stringByStandardizingPath] UTF8String]);
    standin_misbehave(binary, "compile");
    const char *refusal =
        standin_asks_for(binary, "compile", "refuse") ? "CompilationFailure" : binary->refusal;
    unsigned status = refusal ? 1 : standin_asks_for(binary, "compile", "internal") ? 22 : 0;
    if (!status)
        [standin_asks_for(binary, "compile", "empty") ? @"" : @"hwx"
            writeToFile:[output stringByAppendingString:[files objectForKey:@"OutputFileName"]]
             atomically:NO];
    call_back(done, status, refusal);
    engine_free(binary);
    return status;
}
