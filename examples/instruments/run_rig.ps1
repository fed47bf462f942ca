# A rig's loop in PowerShell. It runs until the experiment has no more points to give.
# Run in PowerShell 7 on Linux; not run in Windows PowerShell 5.1.
$ErrorActionPreference = 'Stop'

$server = if ($env:ASKTELL_URL) { $env:ASKTELL_URL } else { 'http://127.0.0.1:8000' }
$request = @{
    Method      = 'Post'
    Headers     = @{ Authorization = "Bearer $env:ASKTELL_API_KEY" }
    ContentType = 'application/json; charset=utf-8'
    TimeoutSec  = 60
}

# Replace this with your experiment.
function Measure-Point($p) {
    @{ yield = 90 - [math]::Pow($p.temperature - 82, 2) / 50 - [math]::Pow($p.minutes - 35, 2) / 40 }
}

# Resends until the service has taken the request or refused it.
function Send-Call($call, $body) {
    $json = ConvertTo-Json $body -Depth 10
    while ($true) {
        try {
            return Invoke-RestMethod "$server/v1/experiments/reaction/$call" -Body $json @request
        } catch {
            $status = [int]$_.Exception.Response.StatusCode
            # 409: the budget is spent, or the experiment is paused or archived.
            if ($call -eq 'ask' -and $status -eq 409) { Write-Host $_; exit 0 }
            if ($status -ge 400 -and $status -lt 500 -and $status -ne 429) { throw }
            Write-Warning $_
            Start-Sleep 1
        }
    }
}

while ($true) {
    $point = (Send-Call ask @{ client = 'powershell-rig' }).observations[0]
    $result = @{ id = $point.id; values = Measure-Point $point.parameters }
    ConvertTo-Json $result -Depth 10 -Compress
    $null = Send-Call tell $result
}
