function reply = webwrite(url, body, options)
% Octave's webwrite can only send forms. This one sends JSON, and names its errors as MATLAB does.
command = sprintf('curl -s -w "%%{http_code}" -H "%s: %s" -H "Content-Type: %s" -d ''%s'' %s', ...
    options.HeaderFields{:}, options.MediaType, jsonencode(body), url);
[failed, output] = system(command);
if failed
    error('MATLAB:webservices:UnknownHost', 'No reply');
end
status = output(end - 2:end);
if status(1) ~= '2'
    error(['MATLAB:webservices:HTTP' status 'StatusCodeError'], 'The status was %s', status);
end
reply = jsondecode(output(1:end - 3));
end
