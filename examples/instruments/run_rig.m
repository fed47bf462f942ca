function run_rig()
% A rig's loop in MATLAB. It runs until the experiment has no more points to give.
% Not run in MATLAB. It is tested in Octave, with a stand-in for webwrite.
while true
    try
        reply = post('ask', struct('client', 'matlab-rig'));
    catch problem
        % 409: the budget is spent, or the experiment is paused or archived.
        if status_of(problem) == 409
            disp(problem.message);
            return
        end
        rethrow(problem);
    end
    point = reply.observations(1);
    result = struct('id', point.id, 'values', measure(point.parameters));
    disp(jsonencode(result));
    post('tell', result);
end
end

function values = measure(p)
% Replace this with your experiment.
values.yield = 90 - (p.temperature - 82)^2 / 50 - (p.minutes - 35)^2 / 40;
end

function reply = post(call, body)
% Resends until the service has taken the request or refused it.
server = getenv('ASKTELL_URL');
if isempty(server)
    server = 'http://127.0.0.1:8000';
end
options = weboptions('MediaType', 'application/json', 'Timeout', 60, ...
    'HeaderFields', {'Authorization', ['Bearer ' getenv('ASKTELL_API_KEY')]});
while true
    try
        reply = webwrite([server '/v1/experiments/reaction/' call], body, options);
        return
    catch problem
        status = status_of(problem);
        if status >= 400 && status < 500 && status ~= 429
            rethrow(problem);
        end
        disp(problem.message);
        pause(1);
    end
end
end

function status = status_of(problem)
% NaN if no reply arrived.
status = str2double(regexp(problem.identifier, '(?<=HTTP)\d{3}', 'match', 'once'));
end
