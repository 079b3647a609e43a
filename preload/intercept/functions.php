<?php
// Stands in for the functions that the run's ini file disables. PHP has no other way to wrap one.

if (!function_exists('hookladder_setting')) {
    function hookladder_setting(int $line): array
    {
        static $lines;
        $lines = $lines ?? explode("\n", (string) @file_get_contents(__DIR__ . '/settings'));
        return explode(' ', $lines[$line] ?? '');
    }

    /** Streams don't read HTTPS_PROXY. */
    function hookladder_stream_options(): array
    {
        return ['http' => ['proxy' => 'tcp://127.0.0.1:' . hookladder_setting(0)[0], 'request_fulluri' => true]];
    }

    /** Undoes a list of authorities or a proxy that the application has set itself. */
    function hookladder_route($curl): void
    {
        $host = strtolower((string) parse_url(curl_getinfo($curl, CURLINFO_EFFECTIVE_URL), PHP_URL_HOST));
        $isGateway = $host !== '' && in_array($host, hookladder_setting(3), true);
        if ($isGateway) {
            curl_setopt($curl, CURLOPT_CAINFO, ini_get('curl.cainfo'));
        }
        if ($isGateway || hookladder_setting(2) === ['offline']) {
            curl_setopt($curl, CURLOPT_PROXY, 'http://127.0.0.1:' . hookladder_setting(0)[0]);
            curl_setopt($curl, CURLOPT_NOPROXY, 'localhost,127.0.0.1,::1');
        }
    }

    function hookladder_connect(string $address, &$code, &$message, ?float $timeout)
    {
        $url = str_contains($address, '://') ? $address : "tcp://$address";
        $host = preg_match('~^u(nix|dg)://~', $url) ? '' : strtolower(trim((string) parse_url($url, PHP_URL_HOST), '[].'));
        if (!preg_match('~^(|(.*\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1?)$~', $host)) {
            $isRefused = !in_array($host, hookladder_setting(4), true);
            @file_put_contents(__DIR__ . '/hosts', ($isRefused ? 'refused' : 'called') . " $host\n", FILE_APPEND);
            if ($isRefused) {
                [$code, $message] = [111, "Hookladder refused a call to $host"];
                return false;
            }
        }
        // A persistent socket is kept under its port, and a negative port isn't dialled. So each call gets a new one.
        $socket = pfsockopen($address, -random_int(2, PHP_INT_MAX), $code, $message, $timeout);
        register_shutdown_function(function () use ($socket) {
            register_shutdown_function(function () use ($socket) {
                is_resource($socket) && fclose($socket);
            });
        });
        return $socket;
    }
}

if (function_exists('curl_setopt') && !function_exists('curl_setopt_array')) {
    function curl_setopt_array($handle, array $options): bool
    {
        foreach ($options as $option => $value) {
            if (!curl_setopt($handle, $option, $value)) {
                return false;
            }
        }
        hookladder_route($handle);
        return true;
    }
}

if (function_exists('curl_multi_exec') && !function_exists('curl_exec')) {
    function curl_exec($handle)
    {
        // It holds the handle's connections between calls.
        static $pools;
        $pools = $pools ?? new WeakMap();
        $pool = $pools[$handle] = $pools[$handle] ?? curl_multi_init();
        hookladder_route($handle);
        curl_multi_add_handle($pool, $handle);
        try {
            while (curl_multi_exec($pool, $isRunning) === CURLM_OK && $isRunning) {
                curl_multi_select($pool) < 0 && usleep(1000);
            }
            $isDone = (curl_multi_info_read($pool)['result'] ?? null) === CURLE_OK;
            return $isDone ? curl_multi_getcontent($handle) ?? true : false;
        } finally {
            curl_multi_remove_handle($pool, $handle);
        }
    }
}

if (!function_exists('stream_context_create')) {
    function stream_context_create(?array $options = null, ?array $params = null)
    {
        // A stream without a context gets a new one when it is asked for its options.
        $stream = tmpfile();
        stream_context_get_options($stream);
        $contexts = get_resources('stream-context');
        $context = end($contexts);
        $options = array_replace_recursive($options ?? [], hookladder_stream_options());
        stream_context_set_params($context, ['options' => $options] + ($params ?? []));
        return $context;
    }
}

// These two are disabled only when the run is offline. Mailers use them.
if (!function_exists('fsockopen')) {
    function fsockopen(string $hostname, int $port = -1, &$error_code = null, &$error_message = null, ?float $timeout = null)
    {
        return hookladder_connect($port > 0 ? "$hostname:$port" : $hostname, $error_code, $error_message, $timeout);
    }
}

if (!function_exists('stream_socket_client')) {
    function stream_socket_client(string $address, &$error_code = null, &$error_message = null, ?float $timeout = null, int $flags = 0, $context = null)
    {
        $plain = preg_replace('~^(ssl|tls)://~', 'tcp://', $address);
        $socket = hookladder_connect($plain, $error_code, $error_message, $timeout);
        if ($socket && $context) {
            stream_context_set_params($socket, ['options' => stream_context_get_options($context)]);
        }
        $isReady = $socket && ($plain === $address || stream_socket_enable_crypto($socket, true, STREAM_CRYPTO_METHOD_TLS_CLIENT));
        return $isReady ? $socket : false;
    }
}
