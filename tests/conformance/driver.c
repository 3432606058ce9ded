// Stays alive under Wine, so that Wine starts once. Reads "SUITE CASE SECONDS" lines and runs each.

#include <stdio.h>
#include <string.h>
#include <windows.h>

static int mode_differs(DWORD which, const DEVMODEW* wanted) {
    DEVMODEW mode = {.dmSize = sizeof(mode)};

    EnumDisplaySettingsW(NULL, which, &mode);
    return mode.dmPelsWidth != wanted->dmPelsWidth || mode.dmPelsHeight != wanted->dmPelsHeight ||
           mode.dmBitsPerPel != wanted->dmBitsPerPel;
}

int main(void) {
    char folder[MAX_PATH], suite[64], name[128], command[512], exe[128], packed[128];
    DEVMODEW desktop = {.dmSize = sizeof(desktop)};
    unsigned seconds;

    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    GetModuleFileNameA(NULL, folder, sizeof(folder));
    *strrchr(folder, '\\') = 0;
    SetCurrentDirectoryA(folder);
    GetDesktopWindow();
    EnumDisplaySettingsW(NULL, ENUM_CURRENT_SETTINGS, &desktop);
    puts("\n@end ready");
    fflush(stdout);

    while (scanf("%63s %127s %u", suite, name, &seconds) == 3) {
        STARTUPINFOA startup = {.cb = sizeof(startup), .dwFlags = STARTF_USESTDHANDLES};
        PROCESS_INFORMATION child;
        DWORD code = ~0u;
        int late = 0;

        if (mode_differs(ENUM_CURRENT_SETTINGS, &desktop) || mode_differs(ENUM_REGISTRY_SETTINGS, &desktop))
            ChangeDisplaySettingsW(&desktop, CDS_UPDATEREGISTRY);
        ClipCursor(NULL);
        SetCursorPos(desktop.dmPelsWidth / 2, desktop.dmPelsHeight / 2);

        /* scripts/wine10 puts every file beside the backend's DLLs except other programs. */
        sprintf(packed, "%s.test", suite);
        sprintf(exe, "%s_test.exe", suite);
        CopyFileA(packed, exe, TRUE);
        sprintf(command, "%s case %s", exe, name);
        startup.hStdOutput = startup.hStdError = GetStdHandle(STD_OUTPUT_HANDLE);
        if (CreateProcessA(exe, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) {
            if ((late = WaitForSingleObject(child.hProcess, seconds * 1000) == WAIT_TIMEOUT)) {
                TerminateProcess(child.hProcess, 1);
                WaitForSingleObject(child.hProcess, 10000);
            }
            GetExitCodeProcess(child.hProcess, &code);
            CloseHandle(child.hProcess);
            CloseHandle(child.hThread);
        }
        printf(late ? "\n@end timeout\n" : "\n@end %#lx\n", code);
        fflush(stdout);
    }
    return 0;
}
