; The Windows installer. It installs for the user alone, so it needs no administrator. build.py defines the names in capitals.
Unicode true
Target amd64-unicode
SetCompressor /SOLID lzma
RequestExecutionLevel user
ManifestDPIAware true

!include "MUI2.nsh"
!include "FileFunc.nsh"

!define WINDOW "$INSTDIR\treegui-window.exe"
!define CLASSES "Software\Classes"
!define UNINSTALL "Software\Microsoft\Windows\CurrentVersion\Uninstall\treegui"

Name "treegui"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\treegui"
BrandingText "treegui ${VERSION}"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "treegui will be installed for you alone. It needs no administrator.$\r$\n$\r$\nClick Install to begin."
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_FINISHPAGE_RUN_TEXT "Open treegui"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "treegui will be removed. Your projects and other files stay where they are."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; Only the program's own files are named, so a project that was saved in its folder survives.
!macro RemoveProgram
    retry:
    ClearErrors
    Delete "${WINDOW}"
    IfErrors 0 closed
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "treegui is open. Save your work, close it, and click Retry." /SD IDCANCEL IDRETRY retry
    Abort
    closed:
    Delete "$INSTDIR\treegui.exe"
    RMDir /r "$INSTDIR\_internal"
    RMDir /r "$LOCALAPPDATA\treegui\Cache"
    Delete "$INSTDIR\NOTICES.txt"
!macroend

Section
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "${FOLDER}\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    SetOutPath "$DOCUMENTS"  ; The shortcut starts there.
    CreateShortcut "$SMPROGRAMS\treegui.lnk" "${WINDOW}"

    WriteRegStr HKCU "${CLASSES}\.treegui" "" "treegui.project"
    WriteRegStr HKCU "${CLASSES}\treegui.project" "" "treegui project"
    WriteRegStr HKCU "${CLASSES}\treegui.project\DefaultIcon" "" "${WINDOW},0"
    WriteRegStr HKCU "${CLASSES}\treegui.project\shell\open\command" "" '"${WINDOW}" "%1"'
    ${RefreshShellIcons}

    WriteRegStr HKCU "${UNINSTALL}" "DisplayName" "treegui"
    WriteRegStr HKCU "${UNINSTALL}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL}" "DisplayIcon" "${WINDOW},0"
    WriteRegStr HKCU "${UNINSTALL}" "UninstallString" '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL}" "NoModify" 1
    WriteRegDWORD HKCU "${UNINSTALL}" "NoRepair" 1
SectionEnd

; Settings and any recovery copy of unsaved work stay, for a later installation to find.
Section "Uninstall"
    !insertmacro RemoveProgram
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    RMDir "$LOCALAPPDATA\treegui"
    Delete "$SMPROGRAMS\treegui.lnk"
    DeleteRegKey HKCU "${CLASSES}\.treegui"
    DeleteRegKey HKCU "${CLASSES}\treegui.project"
    DeleteRegKey HKCU "${UNINSTALL}"
    ${RefreshShellIcons}
SectionEnd
