// Each DLL exports this, for include/weft/weft.h.
extern "C" const char* WeftGetVersion() { return WEFT_VERSION; }
