; Inno Setup makes an installer of the bundle, for one user and with no administrator rights.
[Setup]
AppName=Mindloft
AppVersion=@VERSION@
DefaultDirName={autopf}\Mindloft
PrivilegesRequired=lowest
DisableProgramGroupPage=yes
SetupIconFile=mindloft.ico
UninstallDisplayIcon={app}\mindloft.ico
LicenseFile=LICENSE
OutputDir=..
OutputBaseFilename=Mindloft-@VERSION@-setup

[Files]
Source: "*"; DestDir: "{app}"; Flags: recursesubdirs

[Icons]
Name: "{autoprograms}\Mindloft"; Filename: "{app}\python\pythonw.exe"; Parameters: "-I -m mindloft"; IconFilename: "{app}\mindloft.ico"

[UninstallRun]
Filename: "{app}\python\pythonw.exe"; Parameters: "-I -m mindloft uninstall --yes"; RunOnceId: "Mindloft"
