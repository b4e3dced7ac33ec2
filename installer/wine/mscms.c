/* Qt asks for the screen's colour profile with a call that Wine 8 aborts on. Here there is no profile. */
#define NONE(name) __declspec(dllexport) void *name(void) { return 0; }

NONE(OpenColorProfileW)
NONE(WcsCreateIccProfile)
NONE(GetColorProfileFromHandle)
NONE(CloseColorProfile)
