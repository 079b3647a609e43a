<?php

function bug(string $name): bool
{
    return getenv('BUG') === $name;
}

function db(bool $fresh = false): PDO
{
    static $pdo;
    if ($fresh || !$pdo) {
        $url = array_map('rawurldecode', parse_url(getenv('DATABASE_URL')) + ['port' => 3306, 'pass' => '']);
        $dsn = "mysql:host={$url['host']};port={$url['port']};charset=utf8mb4;dbname=" . ltrim($url['path'], '/');
        $pdo = new PDO($dsn, $url['user'], $url['pass'], [PDO::ATTR_DEFAULT_FETCH_MODE => PDO::FETCH_ASSOC]);
    }
    return $pdo;
}

function query(string $sql, mixed ...$values): PDOStatement
{
    try {
        ($statement = db()->prepare($sql))->execute($values);
    } catch (PDOException $error) {
        if (!bug('reconnect-and-go-on') || !in_array($error->errorInfo[1] ?? 0, [2006, 2013])) {
            throw $error;
        }
        ($statement = db(fresh: true)->prepare($sql))->execute($values);
    }
    return $statement;
}

/** Gives the status, which is 0 when there was no answer, and the decoded body. */
function http(string $url, string $authorization, ?array $json = null): array
{
    $curl = curl_init($url);
    curl_setopt_array($curl, [
        CURLOPT_RETURNTRANSFER => true,
        CURLOPT_TIMEOUT => 4,
        CURLOPT_HTTPHEADER => ["Authorization: $authorization", 'Content-Type: application/json'],
    ] + ($json ? [CURLOPT_POSTFIELDS => json_encode($json)] : []));
    $body = curl_exec($curl);
    return $body === false ? [0, null] : [curl_getinfo($curl, CURLINFO_RESPONSE_CODE), json_decode($body, true)];
}

function midtrans(string $host, string $path, ?array $json = null): array
{
    $authorization = 'Basic ' . base64_encode(getenv('MIDTRANS_SERVER_KEY') . ':');
    return http("https://$host.sandbox.midtrans.com$path", $authorization, $json);
}

function whatsapp(string $number, string $message): bool
{
    $url = (getenv('FONNTE_URL') ?: 'https://api.fonnte.com') . '/send';
    $token = getenv('FONNTE_TOKEN');
    return !$token || http($url, $token, ['target' => $number, 'message' => $message])[0] === 200;
}

function answer(int $status, string $text): never
{
    http_response_code($status);
    exit($text);
}
